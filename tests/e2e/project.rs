use std::{fs, path::PathBuf, process::Command};

use serde_json::Value;
use tempfile::TempDir;

pub const PHOG: &str = env!("CARGO_BIN_EXE_phog");

/// A scratch folder to run phog in.
pub struct Project(TempDir);

#[derive(Debug)]
pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Project {
        let project = Project(TempDir::with_prefix("phog").unwrap());
        [("package.json", "{}")]
            .iter()
            .chain(files)
            .for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn example() -> Project {
        Project::new(&[
            ("cart.js", include_str!("../../docs/example/cart.js")),
            ("checkout.js", include_str!("../../docs/example/checkout.js")),
        ])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The arguments are parted by spaces.
    pub fn run(&self, arguments: &str) -> Output {
        let output = Command::new(PHOG)
            .args(arguments.split(' '))
            .current_dir(self.path(""))
            .env("OMP_NUM_THREADS", "1")
            .output()
            .unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Output { status: output.status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        let output = self.run(&format!("{arguments} --json"));
        assert_eq!(output.status, 0, "{output:?}");
        serde_json::from_str(&output.stdout).unwrap()
    }

    #[track_caller]
    pub fn fails(&self, arguments: &str, message: &str) {
        let output = self.run(arguments);
        assert!(output.status == 2 && output.stderr.contains(message), "{output:?}");
    }
}
