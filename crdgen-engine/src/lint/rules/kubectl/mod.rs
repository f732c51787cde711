//! What breaks kubectl, though the server accepts it. Some of it breaks Terraform too.

pub mod always_configured;
pub mod apply_too_large;
pub mod blank_column;
pub mod column_path_syntax;
pub mod control_character;
pub mod excessive_aliasing;
pub mod json_only_escape;
pub mod long_key;
pub mod openapi_invalid_model;
pub mod openapi_unknown_keyword;
pub mod retyped_scalar;
pub mod unicode_line_break;
pub mod unreadable_yaml;
pub mod unresolved_scale_path;
pub mod yaml_directive;

pub const RULES: &[super::Registered] = registered![
    always_configured,
    apply_too_large,
    blank_column,
    column_path_syntax,
    control_character,
    excessive_aliasing,
    json_only_escape,
    long_key,
    openapi_invalid_model,
    openapi_unknown_keyword,
    retyped_scalar,
    unicode_line_break,
    unreadable_yaml,
    unresolved_scale_path,
    yaml_directive,
];
