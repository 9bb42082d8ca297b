//! The settings under `phog`. docs/settings.md describes them.

use phog_ide::{HintOptions, LineOptions, Tier};
use serde_json::Value;

const GROUPS: [&str; 3] = ["completion", "hints", "inline"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// Whether another server's items share the menu.
    pub is_beside: bool,
    /// Whether, beside another server, a member's edit covers the dot even once letters are typed.
    pub always_includes_dot: bool,
    pub shows_hints: bool,
    pub hints: HintOptions,
    pub inline: LineOptions,
}

impl Settings {
    /// Reads the sources in order, each overriding those before, and says what is wrong with them.
    pub fn read(sources: &[&Value]) -> (Settings, Vec<String>) {
        let sources: Vec<&Value> =
            sources.iter().map(|source| source.get("phog").unwrap_or(source)).collect();
        let mut reader = Reader { sources: &sources, known: Vec::new(), complaints: Vec::new() };
        let flag = || [(Value::Bool(true), true), (Value::Bool(false), false)];
        let settings = Settings {
            is_beside: reader.choose(
                "completion",
                "mode",
                [("alone".into(), false), ("beside".into(), true)],
            ),
            always_includes_dot: reader.choose(
                "completion",
                "includeDot",
                [("untilPrefix".into(), false), ("always".into(), true)],
            ),
            shows_hints: reader.choose("hints", "enable", flag()),
            hints: HintOptions {
                tier: reader.choose(
                    "hints",
                    "tiers",
                    [("both".into(), Tier::Likely), ("robust".into(), Tier::Robust)],
                ),
                parameters: reader.choose("hints", "parameters", flag()),
                returns: reader.choose("hints", "returns", flag()),
                variables: reader.choose("hints", "variables", flag()),
            },
            inline: LineOptions {
                lines: reader.choose("inline", "lines", flag()),
                calls: reader.choose("inline", "calls", flag()),
                text: reader.choose("inline", "text", flag()),
            },
        };
        reader.complain_of_unknown();
        (settings, reader.complaints)
    }
}

impl Default for Settings {
    fn default() -> Settings {
        Settings::read(&[]).0
    }
}

struct Reader<'r> {
    sources: &'r [&'r Value],
    known: Vec<(&'static str, &'static str)>,
    complaints: Vec<String>,
}

impl Reader<'_> {
    /// The first choice is the default.
    fn choose<T: Copy>(
        &mut self,
        group: &'static str,
        name: &'static str,
        choices: [(Value, T); 2],
    ) -> T {
        self.known.push((group, name));
        let [(default, _), (other, _)] = &choices;
        let given = self
            .sources
            .iter()
            .rev()
            .map(|source| &source[group][name])
            .find(|value| !value.is_null())
            .unwrap_or(default);
        let chosen = choices.iter().find(|(value, _)| value == given).unwrap_or_else(|| {
            self.complaints.push(format!("phog.{group}.{name} must be {default} or {other}, not {given}. phog uses the default, {default}."));
            &choices[0]
        });
        chosen.1
    }

    fn complain_of_unknown(&mut self) {
        // Other top-level names belong to an editor's extension, unless they are like `hint` or `hints.enable`.
        for name in self
            .sources
            .iter()
            .filter_map(|source| source.as_object())
            .flat_map(|given| given.keys())
        {
            let meant = GROUPS
                .iter()
                .find(|&group| name != group && name.starts_with(group.trim_end_matches('s')));
            self.complaints.extend(meant.map(|group| {
                format!("\"{name}\" is not a setting of phog. Use the table phog.{group}.")
            }));
        }
        for (source, group) in
            self.sources.iter().flat_map(|source| GROUPS.map(|group| (source, group)))
        {
            let known: Vec<_> =
                self.known.iter().filter(|(own, _)| *own == group).map(|&(_, name)| name).collect();
            let listed = known.join(", ");
            match &source[group] {
                Value::Null => {}
                Value::Object(given) => {
                    let unknown = given.keys().filter(|name| !known.contains(&name.as_str()));
                    self.complaints.extend(unknown.map(|name| format!("phog.{group}.{name} is not a setting. phog.{group} has {listed}.")));
                }
                other => self.complaints.push(format!("phog.{group} must be a table of {listed}, not {other}. phog uses their defaults.")),
            }
        }
        self.complaints.sort();
        self.complaints.dedup();
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn later_sources_override_earlier_ones() {
        let options = json!({ "completion": { "mode": "beside" }, "hints": { "returns": false } });
        let (settings, complaints) = Settings::read(&[
            &options,
            &json!({ "phog": { "hints": { "returns": true, "tiers": "robust" } } }),
        ]);
        assert!(
            settings.is_beside
                && settings.hints.returns
                && settings.hints.tier == Tier::Robust
                && complaints.is_empty()
        );
    }

    #[test]
    fn a_wrong_setting_is_named_and_gets_its_default() {
        let (settings, complaints) = Settings::read(&[
            &json!({ "completion": { "mode": "both", "mdoe": 1 }, "hints": false, "hints.enable": false }),
        ]);
        assert_eq!(settings, Settings::default());
        assert_eq!(complaints.len(), 4);
        assert!(complaints.contains(&r#"phog.completion.mode must be "alone" or "beside", not "both". phog uses the default, "alone"."#.into()));
    }
}
