//! Admission, on cases that real servers have judged.
