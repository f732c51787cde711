//! Rules that install and cannot work.
