/*
kind = "internal"
about = "One row per example of an adopted dataset: its content, redacted."
key = ["id"]
compute = "goldgate.datasets.curated:build_curated"
uses = ["raw_curated"]
settings = ["redaction", "category_field"]
reuse_by = "source_hash"

[columns]
id = ["text", "The example, in its own dataset."]
source_hash = ["text", "Changes when it is edited."]
fault = ["text", "Why its content could not be read. The columns below are then empty."]
inputs = ["json", "Its inputs."]
reference_outputs = ["json", "Its reference."]
category = ["text", "Its category, from its metadata."]
is_synthetic = ["boolean", "Whether its metadata says that a model made it."]
has_reference = ["boolean", "Whether it has any outputs."]
n_bytes = ["bigint", "The size of the inputs and the reference."]
input_hash = ["text", "Its identity, as in cases."]
example_hash = ["text", "The identity of its redacted inputs."]
pii_kinds = ["text[]", "What the second scan still found."]
*/
select id, observed_at, concat_ws('/', id, observed_at) as source_hash
from live(raw_curated)
where dataset_id in (select id from live(raw_adoptions))
