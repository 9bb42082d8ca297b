use phog_semantic::{Module, Revealed, Rules, Workspace, World};
use phog_syntax::{Dialect, Kind, Parser};
use phog_train::types::adversary::{Modification, modify};
use phog_types::place::{Place, PlaceKind};

const PROGRAM: &str = r#"
class Kiln {
  constructor(heat) { this.heat = heat; this.isOn = false; }
  warmer(step) { const next = this.heat + step; return next; }
}
function describe(label, count) {
  const entry = { label, size: count * 2, tags: ["a"] }, { size } = entry;
  for (const tag of entry.tags) { const text = tag + label; log(text); }
  return size > 3;
}
function main() {
  const kiln = new Kiln(20), isOn = kiln.isOn;
  const heat = kiln.warmer(5);
  return describe("kiln", heat);
}
"#;

fn parse(text: &str) -> Module {
    Module::new(
        "/a.js".into(),
        Dialect::JavaScript,
        Parser::new(Dialect::JavaScript).parse(text).unwrap(),
    )
}

/// The rules know every type in this program, so they can stand for its labels.
fn label(place: Place) -> String {
    let workspace = Workspace::default();
    let mut rules =
        Rules::new(World { workspace: &workspace, current: place.node.owner() }, Revealed::ALL);
    let ty = if place.kind == PlaceKind::Return {
        rules.return_type(place.node)
    } else {
        rules.type_of(place.node)
    };
    ty.sole_part().unwrap_or(&ty).category().into()
}

#[test]
fn each_modification_changes_the_text_and_keeps_the_labels() {
    let (module, workspace) = (parse(PROGRAM), Workspace::default());
    let places: Vec<_> = module.root().and_descendants().filter_map(Place::of).collect();
    assert!(
        places.len() > 15
            && places.iter().all(|&place| !["unknown", "union"].contains(&label(place).as_str()))
    );
    for allowed in Modification::ALL.chunks(1).chain([Modification::ALL]) {
        let mut changes = 0;
        for seed in 0..20 {
            let modified = modify(
                World { workspace: &workspace, current: &module },
                PROGRAM,
                allowed,
                |_| 0.5,
                &mut fastrand::Rng::with_seed(seed),
            );
            let changed = parse(&modified.text);
            changes += usize::from(modified.text != PROGRAM);
            assert!(
                changed.root().and_descendants().all(|node| node.kind() != Kind::Error),
                "{}",
                modified.text
            );
            for &place in &places {
                assert_eq!(
                    modified.find(place, &changed).map(label),
                    Some(label(place)),
                    "{:?} in {}",
                    place.node,
                    modified.text
                );
            }
        }
        assert!(changes > 0, "{allowed:?}");
    }
}
