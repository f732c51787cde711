//! Fitting the repository that a project already has.
