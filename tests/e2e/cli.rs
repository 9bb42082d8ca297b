use crate::project::Project;

#[test]
fn complete_lists_items_and_explains_them() {
    let answer = Project::example().json("complete checkout.js:18:8 --explain --limit 3");
    let items = answer["items"].as_array().unwrap();
    assert!(items.len() == 3 && items.iter().any(|item| item["label"] == "add"), "{answer}");
    assert!(answer["explanation"]["program"].is_string());
}

#[test]
fn complete_gives_a_line() {
    let project =
        Project::new(&[("a.js", &("socket.emit('ready', 1);\n".repeat(6) + "socket.\n"))]);
    assert_eq!(project.json("complete a.js:7:8 --line")["line"]["text"], "emit('ready', 1);");
}

#[test]
fn types_lists_hints_and_abstentions() {
    let text = Project::example().run("types .").stdout;
    assert!(
        text.contains("checkout.js:3:27  cents: number  (robust")
            && text.contains("checkout.js:7:38  message  abstains ("),
        "{text}"
    );
    assert!(text.ends_with("abstained in 2 files\n"));
}

#[test]
fn a_file_as_people_save_it_gives_the_same_places() {
    let clean = "\nfunction half(n) {\n  return n / 2;\n}\n";
    let places = |name: &str, text: &str| {
        let output = Project::new(&[(name, text)]).run("types .").stdout;
        output.replace(name, "")
    };
    let expected = places("a.js", clean);
    assert!(expected.contains(":2:16  n: number"), "{expected}");
    for text in [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace("  ", "\t"),
        format!("#!/usr/bin/env node{clean}"),
        clean.trim_end().into(),
    ] {
        assert_eq!(places("déjà vu/à.js", &text), expected, "{text:?}");
    }
}

#[test]
fn errors_name_their_cause() {
    let project = Project::example();
    project.write("latin.js", b"let caf\xe9;");
    project.fails("types latin.js", "latin.js: the file is not UTF-8");
    project.fails("complete latin.js:1:1", "latin.js: the file is not UTF-8");
    project.fails("types package.json", "not a JavaScript or TypeScript file");
    project.fails("complete cart.js:99:1", "cart.js has no line 99");
    project.fails("complete cart.js", "a file, a line and a column");
    project.write("large.js", " ".repeat(5 << 20));
    project.fails("types large.js", "larger than 4 MB");
    project.fails("types gone.js", "gone.js: No such file");
    let output = project.run("types gone.js .");
    assert!(output.stdout.contains("cents: number"), "the other files are still done");
}

#[test]
fn a_damaged_or_mismatched_model_is_refused() {
    let (project, model) = (Project::example(), &phog_pretrained::TYPES.0);
    project.fails("info --models .", "has none of completion.model");
    project.write("cut/types.model", &model[..model.len() / 2]);
    project.fails("info --models cut", "the model is damaged");
    project.write("swapped/completion.model", model);
    project.fails(
        "info --models swapped",
        "this is a types model, where a completion model is needed",
    );
}

#[test]
fn the_shipped_models_fit_in_25_megabytes() {
    let info = Project::example().json("info");
    let bytes: u64 = ["completion", "line", "text", "type"]
        .iter()
        .map(|name| info[format!("{name}_model")]["bytes"].as_u64().unwrap())
        .sum();
    assert!(bytes < 25_000_000, "{bytes}");
}

#[test]
fn a_missing_device_comes_with_a_remedy() {
    let project = Project::example();
    if project.json("info --device auto")["device"] != "cuda" {
        project.fails(
            "info --device cuda",
            if cfg!(feature = "torch") { "use `--device cpu`" } else { "`--features torch`" },
        );
    }
}

#[test]
#[cfg(feature = "torch")]
fn every_back_end_gives_the_same_outputs() {
    let project = Project::example();
    project.write("more.js", include_str!("../scorecard/client.mjs"));
    assert_eq!(project.json("info --device cpu")["backend"], "tch");
    let places = |options: &str| {
        project.json(&format!("types .{options}"))["places"].as_array().unwrap().clone()
    };
    let native = places("");
    assert!(native.len() > 50);
    for (one, other) in ["cpu", "auto"]
        .iter()
        .flat_map(|device| native.iter().zip(places(&format!(" --device {device}"))))
    {
        assert_eq!((&one["type"], &one["tier"]), (&other["type"], &other["tier"]));
        let [one, other] =
            [one, &other].map(|place| place["candidates"][0][1].as_f64().unwrap_or(0.0));
        assert!((one - other).abs() < 1e-4, "{one} {other}");
    }
}
