//! What breaks `kubernetes_manifest`, though the server accepts it.

pub mod array_with_values_schema;
pub mod default_in_optional_object;
pub mod default_in_untyped;
pub mod dropped_value;
pub mod extra_document;
pub mod forced_replacement;
pub mod inexact_number;
pub mod int_or_string_type;
pub mod int_or_string_value;
pub mod list_wrapper;
pub mod map_of_objects;
pub mod merge_key_name;
pub mod merged_default;
pub mod negative_limit;
pub mod null_in_value;
pub mod number_spelling;
pub mod openapi_tuple_items;
pub mod openapi_value_type;
pub mod plain_date;
pub mod pruned_content;
pub mod required_status;
pub mod root_status;
pub mod root_without_properties;
pub mod schema_too_deep;
pub mod significant_null;
pub mod text_not_nfc;
pub mod undeclared_fields;
pub mod unsupported_yaml;
pub mod untyped_in_map;
pub mod untyped_in_nested_list;
pub mod utf16_file;

pub const RULES: &[super::Registered] = registered![
    array_with_values_schema,
    default_in_optional_object,
    default_in_untyped,
    dropped_value,
    extra_document,
    forced_replacement,
    inexact_number,
    int_or_string_type,
    int_or_string_value,
    list_wrapper,
    map_of_objects,
    merge_key_name,
    merged_default,
    negative_limit,
    null_in_value,
    number_spelling,
    openapi_tuple_items,
    openapi_value_type,
    plain_date,
    pruned_content,
    required_status,
    root_status,
    root_without_properties,
    schema_too_deep,
    significant_null,
    text_not_nfc,
    undeclared_fields,
    unsupported_yaml,
    untyped_in_map,
    untyped_in_nested_list,
    utf16_file,
];
