//! Keeps the JSON schema in `docs` equal to the types. `SNAPSHOTS=overwrite` rewrites it.

use serde_json::json;

use crate::gate::rules;
use crate::load::HARNESSES;
use crate::policy::PolicyFile;

#[test]
fn the_published_schema_is_current() {
    let mut schema = schemars::schema_for!(PolicyFile).to_value();
    let harnesses: Vec<_> = HARNESSES.iter().map(|harness| harness.name).collect();
    schema["properties"]["harnesses"]["items"] = json!({ "enum": harnesses });
    schema["properties"]["rules"]["propertyNames"] = json!({ "enum": *rules::NAMES });
    let published = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/codex-budget.schema.json");
    snapbox::assert_data_eq!(
        format!("{schema:#}\n"),
        snapbox::Data::read_from(published.as_ref(), Some(snapbox::data::DataFormat::Text)).raw()
    );
}
