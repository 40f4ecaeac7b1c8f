//! The settings of one SparkConf.

use hashbrown::DefaultHashBuilder;
use indexmap::IndexMap;

pub const APP_NAME: &str = "spark.app.name";
pub const MASTER: &str = "spark.master";
const PARALLELISM: &str = "spark.default.parallelism";

#[derive(Clone, Default)]
pub struct Configuration(IndexMap<String, String, DefaultHashBuilder>);

impl Configuration {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    pub fn set(&mut self, key: &str, value: &str) {
        self.0.insert(key.into(), value.into());
    }

    pub fn set_all(&mut self, other: Configuration) {
        self.0.extend(other.0);
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    pub fn parallelism(&self) -> Option<i64> {
        self.get(PARALLELISM)?.parse().ok()
    }

    /// The number in a master such as `local[4]`.
    pub fn threads(&self) -> Option<i64> {
        match self.get(MASTER)? {
            "local" => Some(1),
            master => master.strip_prefix("local[")?.split([',', ']']).next()?.trim().parse().ok(),
        }
    }
}
