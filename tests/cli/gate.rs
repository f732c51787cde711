//! A pass means that everything was checked.
