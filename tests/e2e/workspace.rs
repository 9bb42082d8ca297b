//! What the server indexes, and how it follows the disk.

use std::fs;

use serde_json::json;

use crate::{client::Client, project::Project};

const ASKING: &str = "function f(kiln) { kiln.zz$0 }";

fn using(member: &str) -> String {
    format!("function g(kiln) {{ kiln.{member}(); }}\n")
}

#[test]
fn only_the_users_own_code_is_indexed() {
    let project = Project::new(&[(".gitignore", "out/"), ("src/a.js", &using("zzOwn"))]);
    for name in ["node_modules/x/i.js", "out/a.js", "app.min.js"] {
        project.write(name, using("zzOnly"));
    }
    project.write("bundle.js", using("zzOnly").replace('\n', ";").repeat(200));
    let outside = Project::new(&[("secret.js", &using("zzOnly"))]);
    #[cfg(target_os = "linux")]
    {
        use std::os::unix::{ffi::OsStrExt, fs::symlink};
        symlink(outside.path(""), project.path("linked")).unwrap();
        symlink(outside.path("secret.js"), project.path("linked.js")).unwrap();
        fs::write(
            project.path("src").join(std::ffi::OsStr::from_bytes(b"\xff.js")),
            using("zzOnly"),
        )
        .unwrap();
    }
    let mut client = Client::start(&project);
    let position = client.open("main.js", ASKING);
    assert!(
        client.offers("main.js", &position, "zzOwn")
            && !client.offers("main.js", &position, "zzOnly")
    );
    client.until(|client| client.progress == ["begin", "end"]);
}

#[test]
fn changes_on_disk_are_seen_without_the_editors_help() {
    let project = Project::new(&[("src/a.js", &using("zzFirst"))]);
    let mut client = Client::start(&project);
    let position = client.open("main.js", ASKING);
    let mut comes_to = |expected: &[&str]| {
        client.until(|client| {
            ["zzFirst", "zzSecond", "zzThird"]
                .iter()
                .all(|label| client.offers("main.js", &position, label) == expected.contains(label))
        });
    };
    comes_to(&["zzFirst"]);
    project.write("src/a.js", using("zzSecond"));
    comes_to(&["zzSecond"]);
    // As a switch of branches does.
    fs::remove_dir_all(project.path("src")).unwrap();
    project.write("src/new/b.js", using("zzThird"));
    comes_to(&["zzThird"]);
    fs::remove_file(project.path("src/new/b.js")).unwrap();
    comes_to(&[]);
}

#[test]
fn an_unsaved_edit_counts_in_other_files_until_it_is_dropped() {
    let project = Project::new(&[("a.js", &using("zzSaved"))]);
    let mut client = Client::start(&project);
    let position = client.open("main.js", ASKING);
    client.open("a.js", &using("zzSaved"));
    client.tell("didChange", "a.js", json!({ "contentChanges": [{ "text": using("zzTyped") }] }));
    assert!(
        client.offers("main.js", &position, "zzTyped")
            && !client.offers("main.js", &position, "zzSaved")
    );
    client.tell("didClose", "a.js", json!({}));
    client.until(|client| {
        client.offers("main.js", &position, "zzSaved")
            && !client.offers("main.js", &position, "zzTyped")
    });
}

#[test]
fn tsconfig_paths_resolve() {
    let configuration = "{ // as people write it\n \"compilerOptions\": { \"paths\": { \"@/*\": [\"./src/*\"], } } }";
    // The second is a part that the first would refer to.
    for name in ["tsconfig.json", "tsconfig.app.json"] {
        let project =
            Project::new(&[(name, configuration), ("src/kiln.ts", "export const preheat = 1;")]);
        let mut client = Client::start(&project);
        let position = client.open("main.ts", "import * as kiln from '@/kiln'; kiln.$0");
        assert_eq!(client.items("main.ts", &position)[0]["label"], "preheat");
    }
}
