//! A reproducible archive of a package, and the sums of what is released.

use std::io;

use flate2::{Compression, GzBuilder};
use sha2::{Digest, Sha256};

use super::{File, PackageKind, Release};

/// The file of sums, in the format of `sha256sum --check`. That format has no room for a mark.
pub const SUMS: &str = "SHA256SUMS";

/// Adds to `files` their archive, and the sums of them and of it.
pub fn add(files: &mut Vec<File>, kind: PackageKind, release: &Release) {
    let Release { name, version, .. } = release;
    let path = match kind {
        // This is the name that `helm repo index` and a parent chart look for.
        PackageKind::Helm => format!("{name}-{version}.tgz"),
        _ => format!("{name}-{kind}-{version}.tar.gz"),
    };
    let contents = compress(files, name, &kind.mark(&path)).expect("writing to memory cannot fail");
    files.push(File { path, contents });

    let line = |file: &File| {
        let digest: String = Sha256::digest(&file.contents).iter().map(|byte| format!("{byte:02x}")).collect();
        format!("{digest}  {}\n", file.path)
    };
    files.push(File { path: SUMS.into(), contents: files.iter().map(line).collect::<String>().into_bytes() });
}

/// Whether `path` is named like the archive of a package of this kind.
pub fn is_named_for(kind: PackageKind, path: &str) -> bool {
    (kind == PackageKind::Helm && path.ends_with(".tgz"))
        || (path.ends_with(".tar.gz") && path.contains(&format!("-{kind}-")))
}

/// The paths that a file of sums lists.
pub fn listed(sums: &str) -> impl Iterator<Item = &str> {
    sums.lines().map(|line| line.split_once("  ").map_or(line, |(_, path)| path))
}

/// Nothing in the result depends on the clock, the user or the platform.
fn compress(files: &[File], folder: &str, mark: &str) -> io::Result<Vec<u8>> {
    let mut tar = tar::Builder::new(GzBuilder::new().comment(mark).write(Vec::new(), Compression::best()));
    for file in files {
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(tar::EntryType::Regular);
        header.set_size(file.contents.len() as u64);
        header.set_mode(0o644);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(0);
        tar.append_data(&mut header, format!("{folder}/{}", file.path), file.contents.as_slice())?;
    }
    tar.into_inner()?.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_archive_holds_the_files_under_the_packages_name() {
        let long = format!("crds/{}.yaml", "a".repeat(200));
        let mut files = vec![File { path: long.clone(), contents: b"abc".to_vec() }];
        add(&mut files, PackageKind::Terraform, &Release::new("widgets", "v1.2.0").unwrap());

        assert_eq!(files[1].path, "widgets-terraform-1.2.0.tar.gz");
        assert!(PackageKind::Terraform.wrote(&files[1].path, &files[1].contents));
        let mut tar = tar::Archive::new(flate2::read::GzDecoder::new(files[1].contents.as_slice()));
        let paths: Vec<_> = tar.entries().unwrap().map(|entry| entry.unwrap().path().unwrap().into_owned()).collect();
        assert_eq!(paths, [std::path::Path::new("widgets").join(&long)]);

        let sums = std::str::from_utf8(&files[2].contents).unwrap();
        assert!(sums.starts_with("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad  crds/"));
        assert_eq!(listed(sums).collect::<Vec<_>>(), [&long, &files[1].path]);
    }
}
