//! What kube-apiserver refuses, or warns of, when a CRD is created.

pub mod cel_cost;
pub mod cel_default;
pub mod cel_old_self;
pub mod cel_rule_option;
pub mod cel_syntax;
pub mod cel_too_new;
pub mod cel_type;
pub mod constrained_metadata;
pub mod default_in_metadata;
pub mod duplicate_version;
pub mod global_preserve_unknown_fields;
pub mod inapplicable_keyword;
pub mod int_or_string_conflict;
pub mod invalid_ca_bundle;
pub mod invalid_conversion;
pub mod invalid_default;
pub mod invalid_deprecation_warning;
pub mod invalid_list_keys;
pub mod invalid_merge_type;
pub mod invalid_metadata;
pub mod invalid_name;
pub mod invalid_pattern;
pub mod invalid_printer_column;
pub mod invalid_resource_schema;
pub mod invalid_scale_path;
pub mod invalid_scope;
pub mod invalid_selectable_field;
pub mod lossy_versions;
pub mod missing_items;
pub mod missing_schema;
pub mod missing_type;
pub mod name_clash;
pub mod name_mismatch;
pub mod non_atomic_set;
pub mod properties_and_map;
pub mod pruned_status;
pub mod root_keyword_with_status;
pub mod selectable_fields_out_of_step;
pub mod storage_version_count;
pub mod stricter_version;
pub mod structure_in_junctor;
pub mod too_large_to_store;
pub mod tuple_items;
pub mod unapproved_group;
pub mod undeclared_in_junctor;
pub mod undeclared_required;
pub mod unknown_field;
pub mod unknown_format;
pub mod unknown_type;
pub mod unsatisfiable_constraint;
pub mod unsupported_api_version;
pub mod unsupported_keyword;
pub mod wrong_value_type;

pub const RULES: &[super::Registered] = registered![
    cel_cost,
    cel_default,
    cel_old_self,
    cel_rule_option,
    cel_syntax,
    cel_too_new,
    cel_type,
    constrained_metadata,
    default_in_metadata,
    duplicate_version,
    global_preserve_unknown_fields,
    inapplicable_keyword,
    int_or_string_conflict,
    invalid_ca_bundle,
    invalid_conversion,
    invalid_default,
    invalid_deprecation_warning,
    invalid_list_keys,
    invalid_merge_type,
    invalid_metadata,
    invalid_name,
    invalid_pattern,
    invalid_printer_column,
    invalid_resource_schema,
    invalid_scale_path,
    invalid_scope,
    invalid_selectable_field,
    lossy_versions,
    missing_items,
    missing_schema,
    missing_type,
    name_clash,
    name_mismatch,
    non_atomic_set,
    properties_and_map,
    pruned_status,
    root_keyword_with_status,
    selectable_fields_out_of_step,
    storage_version_count,
    stricter_version,
    structure_in_junctor,
    too_large_to_store,
    tuple_items,
    unapproved_group,
    undeclared_in_junctor,
    undeclared_required,
    unknown_field,
    unknown_format,
    unknown_type,
    unsatisfiable_constraint,
    unsupported_api_version,
    unsupported_keyword,
    wrong_value_type,
];
