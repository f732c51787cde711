//! Properties of the schemas of randomly nested types.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use crdgen_core::schema;
use crdgen_engine::finding::Level;
use fastrand::Rng;

use crate::random::{Type, spoiled};
use crate::subject::survives;
use crate::{create, findings, server};

/// Calls `check` on many types, with the random numbers that follow each. `SHAPES=10000` tries more.
fn for_random_types(mut check: impl FnMut(&Rc<Type>, &mut Rng)) {
    let fails = |seed: &u64| {
        let mut random = Rng::with_seed(*seed);
        let random_type = Type::random(&mut random, 1 + *seed as usize % 3);
        catch_unwind(AssertUnwindSafe(|| check(&random_type, &mut random))).is_err()
    };
    let seeds = 0..std::env::var("SHAPES").map_or(150, |count| count.parse().expect("a number"));
    assert_eq!(seeds.filter(fails).take(10).collect::<Vec<_>>(), [0; 0], "these seeds fail");
}

#[test]
fn every_value_of_the_type_is_stored_whole() {
    let (mut types, mut values) = (0, 0);
    for_random_types(|random_type, random| {
        let subject = random_type.subject();
        let crd = subject.crd("things");
        let server = server(&crd);
        types += 1;
        for good in random_type.good(&subject, random, 8) {
            let stored = create(&server, &good);
            assert!(
                stored.as_ref().is_ok_and(|stored| survives(&good, stored)),
                "{}: {good} gave {stored:?}",
                random_type.name
            );
            values += 1;
        }
    });
    assert!(values > 5 * types, "only {values} values for {types} types");
}

#[test]
fn what_serde_cannot_read_is_refused_unless_a_note_says_so() {
    let (mut types, mut refused) = (0, 0);
    for_random_types(|random_type, random| {
        let subject = random_type.subject();
        let crd = subject.crd("things");
        let server = server(&crd);
        types += 1;
        if !subject.notes.is_empty() {
            return;
        }
        for good in random_type.good(&subject, random, 8) {
            for bad in (0..6).map(|_| spoiled(&good, random)) {
                match create(&server, &bad) {
                    Ok(stored) => assert!(random_type.reads(&stored), "{}: stored {stored}", random_type.name),
                    Err(_) => refused += 1,
                }
            }
        }
    });
    assert!(refused > 5 * types, "only {refused} refusals for {types} types");
}

/// That covers the cost of the rules that the passes add.
#[test]
fn every_crd_passes_every_profile() {
    for_random_types(|random_type, _| {
        assert_eq!(findings(&random_type.subject(), Level::Error), [""; 0], "{}", random_type.name);
    });
}

#[test]
fn a_schema_that_is_read_again_takes_the_same_values() {
    for_random_types(|random_type, random| {
        let first = random_type.subject();
        let mut second = random_type.subject();
        let root = first.schema.clone().try_into().expect("an object");
        second.schema = schema::structural(&mut schema::generator(), root).schema;
        let crds = [&first, &second].map(|subject| subject.crd("things"));
        let [before, after] = crds.each_ref().map(server);
        for good in random_type.good(&first, random, 3) {
            for value in [spoiled(&good, random), spoiled(&good, random), good] {
                assert_eq!(create(&before, &value).ok(), create(&after, &value).ok(), "{}: {value}", random_type.name);
            }
        }
    });
}
