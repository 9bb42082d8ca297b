//! Small training runs on made-up packages, and the models that earlier versions of the format hold.

use std::{fmt::Write, fs};

use serde_json::Value;

use crate::project::Project;

const PACKAGES: &str = "p0 p1 p2 p3 p4 p5 p6 p7";
const PROBE: &str = "function f(a, b) {\n  use(a.trim(), b * 2);\n  oven.preheat();\n  oven.\n}\n";

/// In each package an oven is preheated, then fired, and a door is knocked on, then opened.
fn corpus() -> Project {
    let (project, mut rng) = (
        Project::new(&[("app/package.json", "{}"), ("app/a.js", PROBE)]),
        fastrand::Rng::with_seed(4),
    );
    for package in 0..9 {
        let mut labels = String::new();
        for file in 0..6 {
            let mut text = String::new();
            for function in 0..12 {
                let (object, first, second) = if rng.bool() {
                    ("oven", "preheat", "fire")
                } else {
                    ("door", "knock", "open")
                };
                let (ty, usage) =
                    if rng.bool() { ("string", ".trim()") } else { ("number", " * 2") };
                write!(text, "// Takes care of the {object}.\nfunction f{function}({object}, ")
                    .unwrap();
                writeln!(
                    labels,
                    "{file}.js\tparameter\t{}\t{}\twritten\t{ty}",
                    text.len(),
                    text.len() + 1
                )
                .unwrap();
                writeln!(
                    text,
                    "x) {{\n  use(x{usage});\n  {object}.{first}();\n  {object}.{second}();\n}}"
                )
                .unwrap();
            }
            project.write(&format!("p{package}/{file}.js"), text);
        }
        project.write(&format!("p{package}/labels.tsv"), labels);
    }
    project
}

#[track_caller]
fn falls(losses: &Value) {
    let losses: Vec<_> =
        losses.as_array().unwrap().iter().map(|loss| loss.as_f64().unwrap()).collect();
    assert!(losses[losses.len() - 1] < 0.7 * losses[0], "{losses:?}");
}

fn serves_completions(project: &Project, models: &str) {
    let answer =
        |options| project.json(&format!("complete app/a.js:4:8 --models {models}{options}"));
    assert_eq!(answer("")["items"][0]["label"], "fire");
    assert_eq!(answer(" --line")["line"]["text"], "fire();");
    project.write("app/b.js", "// Takes c\n");
    assert_eq!(
        project.json(&format!("complete app/b.js:1:11 --line --models {models}"))["line"]["text"],
        "are of the"
    );
}

fn serves_types(project: &Project, models: &str) {
    let report = project.json(&format!("types app/a.js --models {models}"));
    assert_eq!([&report["places"][0]["type"], &report["places"][1]["type"]], ["string", "number"]);
}

#[test]
fn completion_lines_and_text_train_resume_and_serve() {
    let project = corpus();
    let train = format!("train completion {PACKAGES} --out out --samples 200 --queries 2000");
    falls(&project.json(&train)["losses"]);
    let model = fs::read(project.path("out/completion.model")).unwrap();
    assert!(project.run(&train).stderr.contains("resumed main"));
    assert!(
        model == fs::read(project.path("out/completion.model")).unwrap(),
        "the same seed gives the same model"
    );
    assert!(project.read("out/programs/values-0.condgen").starts_with("switch WRITE_TYPE"));

    falls(
        &project.json(&format!(
            "train lines {PACKAGES} --validation p8 --models out --out out --queries 1500"
        ))["token_losses"],
    );
    project.json(&format!("train text {PACKAGES} --out out --samples 1500"));
    serves_completions(&project, "out");

    assert!(
        project.json("eval completion p8 --models out --size 200")["member"]["top1"]
            .as_f64()
            .unwrap()
            > 0.9
    );
    assert!(
        project.json("eval calls p8 --models out --size 100")[0]["top3"].as_f64().unwrap() > 0.9
    );
    assert!(project.json(&format!("eval text p8 --models out --train {PACKAGES}"))[2]["bits_per_character"].as_f64().unwrap() < 1.0);
    keep_as_fixtures(&project, &["completion", "lines", "text"]);
}

#[test]
#[cfg(feature = "torch")]
fn the_type_model_trains_resumes_and_serves() {
    let project = corpus();
    let train = format!("train types {PACKAGES} --validation p8 --out out --width 8 --epochs 60");
    falls(&project.json(&train)["losses"][0][1]);
    assert!(project.run(&train).stderr.contains("resumed after epoch 60"));
    serves_types(&project, "out");
    assert!(
        project.json("eval types p8 --models out")["places"]["parameter"]["robust"]["coverage"]
            .as_f64()
            .unwrap()
            > 0.9
    );
    keep_as_fixtures(&project, &["types"]);
}

/// Each format's folder is made once, by setting `KEEP_MODELS` to it, and never changed.
fn keep_as_fixtures(project: &Project, models: &[&str]) {
    let Some(folder) = std::env::var_os("KEEP_MODELS") else { return };
    for name in models.iter().map(|model| format!("{model}.model")) {
        fs::copy(project.path("out").join(&name), std::path::Path::new(&folder).join(name))
            .unwrap();
    }
}

#[test]
fn models_of_format_1_still_serve() {
    let project = corpus();
    for model in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/e2e/format-1"))
        .unwrap()
        .map(Result::unwrap)
    {
        project.write(
            &format!("old/{}", model.file_name().display()),
            fs::read(model.path()).unwrap(),
        );
    }
    serves_completions(&project, "old");
    serves_types(&project, "old");
}
