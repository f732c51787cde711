//! What kube-apiserver refuses, or warns of, when a CRD is created.

rules! {
    tuple_items,
}
