//! What breaks kubectl, though the server accepts it. Some of it breaks Terraform too.

rules! {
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
    unresolved_scale_path,
    yaml_directive,
}
