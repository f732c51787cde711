//! How kubectl and the Terraform provider see a CRD: what the rules of those two profiles share.

pub mod jsonpath;
pub mod leaves;
pub mod mistyped;
pub mod openapi;
pub mod provider;
pub mod resource;
pub mod written;

use crate::lint::{Draft, Edit};
use crdgen_core::crd::dropped::{Dropped, Remedy};

impl Draft {
    /// Offers the remedy for `dropped`, if it has one.
    pub(super) fn remedy(&mut self, dropped: &Dropped) -> &mut Self {
        match &dropped.remedy {
            Some(Remedy::Remove(path)) => self.edit(Edit::Remove(path.clone())),
            Some(Remedy::Replace(stored)) => self.edit(Edit::Set(dropped.path.clone(), stored.clone())),
            None => self,
        }
    }
}
