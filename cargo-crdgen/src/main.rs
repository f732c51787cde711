fn main() -> std::process::ExitCode {
    cargo_crdgen::main()
}
