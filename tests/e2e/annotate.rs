use std::{fs, process::Command};

use crate::project::Project;

const HALF: &str = "function half(n) {\n  return n / 2;\n}\n";

#[test]
fn by_default_it_prints_a_diff_that_applies_and_changes_nothing() {
    let marked = format!("\u{feff}{}", HALF.replace('\n', "\r\n").trim_end());
    let old_mac = HALF.replace('\n', "\r");
    let [project, written] =
        [(); 2].map(|()| Project::new(&[("my app/a.js", &marked), ("b.ts", &old_mac)]));
    let output = project.run("annotate .");
    assert!(
        output.status == 0 && output.stderr.starts_with("4 to annotate in 2 of 2 files"),
        "{output:?}"
    );
    assert_eq!(project.read("my app/a.js"), marked);

    project.write("diff", output.stdout);
    assert!(
        Command::new("git")
            .args(["apply", "diff"])
            .current_dir(project.path(""))
            .output()
            .unwrap()
            .status
            .success()
    );
    written.run("annotate . --write");
    assert_eq!(
        ["my app/a.js", "b.ts"].map(|name| project.read(name)),
        ["my app/a.js", "b.ts"].map(|name| written.read(name))
    );
    assert!(written.read("my app/a.js").starts_with("\u{feff}/**\r\n * @param {number} n\r\n"));
}

#[test]
fn after_writing_there_is_nothing_to_add() {
    let project = Project::example();
    let check = project.run("annotate . --check --likely");
    assert!(
        check.status == 1 && check.stdout.contains("checkout.js:3:27  cents: number\n"),
        "{check:?}"
    );
    assert_eq!(project.run("annotate . --write --likely").status, 0);
    assert_eq!(project.run("annotate . --check --likely").status, 0);
    assert_eq!(project.run("annotate . --likely").stdout, "");
}

#[test]
fn json_lists_what_is_left_at_its_place_in_the_original() {
    let project = Project::new(&[
        (".gitignore", "out"),
        ("out/a.js", HALF),
        ("a.js", &format!("{HALF}export function f(x) {{ use(x); }}\n")),
    ]);
    let report = project.json("annotate .");
    let place = |name: &str| {
        report["places"]
            .as_array()
            .unwrap()
            .iter()
            .find(|place| place["name"] == name)
            .unwrap()
            .clone()
    };
    assert!(place("n")["outcome"] == "annotated" && place("n")["written"] == "number");
    assert!(
        place("x")["outcome"] == "abstained"
            && place("x")["line"] == 4
            && place("x")["column"] == 20,
        "{report}"
    );
    assert_eq!(report["summary"]["files"], 1);
}

#[test]
#[cfg(unix)]
fn files_that_cannot_be_written_are_reported_and_the_rest_are_done() {
    use std::os::unix::fs::PermissionsExt;
    let project = Project::new(&[("locked.js", HALF), ("tool.js", HALF)]);
    let latin = [HALF.as_bytes(), b"// caf\xe9"].concat();
    project.write("latin.js", &latin);
    for (name, mode) in [("locked.js", 0o444), ("tool.js", 0o751)] {
        fs::set_permissions(project.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }
    let output = project.run("annotate . --write");
    assert!(
        output.status == 2
            && output.stderr.contains("locked.js: the file is read-only")
            && output.stderr.contains("latin.js: the file is not UTF-8"),
        "{output:?}"
    );
    assert_eq!(
        (project.read("locked.js"), fs::read(project.path("latin.js")).unwrap()),
        (HALF.into(), latin)
    );
    assert!(project.read("tool.js").contains("@param {number} n"));
    assert_eq!(fs::metadata(project.path("tool.js")).unwrap().permissions().mode() & 0o777, 0o751);
}

#[test]
fn generated_and_flow_files_are_annotated_only_when_named() {
    let [generated, flow] = ["// @generated", "/* @flow */"].map(|head| format!("{head}\n{HALF}"));
    let project = Project::new(&[("a.js", &generated), ("b.js", &flow)]);
    assert_eq!(project.run("annotate . --check").status, 0);
    assert_eq!(project.run("annotate a.js --check").status, 1);
}
