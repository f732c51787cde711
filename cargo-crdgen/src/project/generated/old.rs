//! What `package` still calls. It goes once that uses `Generated::for_release`.
#![allow(dead_code)]

use std::path::Path;

use anyhow::Result;

use super::{Generated, GeneratedCrd};
use crate::project::workspace::Workspace;
use crate::terminal::Terminal;

pub struct OnDisk<'a>(&'a Workspace);

impl<'a> OnDisk<'a> {
    pub fn read(workspace: &'a Workspace, _: Option<&Path>) -> Result<Self> {
        Ok(Self(workspace))
    }

    pub fn files_of(&self, _: &str) -> impl Iterator<Item = &Path> {
        std::iter::empty()
    }
}

impl<'a> Generated<'a> {
    pub fn new(workspace: &'a Workspace, _: &OnDisk<'_>, out_dir: Option<&'a Path>, _: &Terminal) -> Result<Self> {
        let generated = Self::of(workspace, out_dir)?;
        generated.refuse_partial()?;
        generated.check()?;
        Ok(generated)
    }
}

impl GeneratedCrd<'_> {
    pub fn file_name(&self) -> String {
        self.file_name.clone()
    }
}
