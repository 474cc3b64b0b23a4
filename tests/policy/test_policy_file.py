import codecs
import json

import pytest

from goldgate.errors import UsageError
from goldgate.policy import load_policy

POLICY = """\
project: café-agent
start_date: 2026-11-01
leads: [Lead@Example.com]
rubric:
  correctness: {scale: binary}
  helpfulness: {scale: ordinal, min: 1, max: 5, tolerance: 1, pass_at: 4}
  resolved: {scale: categorical, categories: [yes, no], passing: [yes]}
queues:
  - {name: Support review, role: triage, reviewers: 2}
"""


@pytest.fixture
def load(tmp_path):
    def save_and_load(content):
        path = tmp_path / "goldgate.yaml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_policy(path)

    return save_and_load


def test_values_are_read_as_people_mean_them(load, tmp_path):
    policy = load(POLICY)
    assert policy.leads == ("lead@example.com",)
    assert policy.rubric["resolved"].categories == ("yes", "no")
    assert policy.data_dir == tmp_path / "data"
    assert policy.write is False


@pytest.mark.parametrize(
    "saved",
    [
        POLICY.replace("\n", "\r\n").encode(),
        codecs.BOM_UTF8 + POLICY.replace("\n", "\r\n").encode(),
        POLICY.encode("utf-16"),
        POLICY.replace("2026-11-01", '"2026-11-01"').encode(),
        (POLICY + "write: no\ndataset:\n  # name: later\n").encode(),
    ],
    ids=["crlf", "bom", "utf-16", "quoted date", "no and an empty section"],
)
def test_however_it_is_saved_it_reads_the_same(load, saved):
    assert load(saved) == load(POLICY)


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("leads:", "laeds:", "unknown key 'laeds'. Did you mean 'leads'?"),
        ("reviewers:", "reviewer:", "queues[0]: unknown key 'reviewer'. Did you mean 'reviewers'?"),
        ("binary", "binery", "rubric.correctness.scale: 'binery' is not a choice. Did you mean 'binary'?"),
        ("role: triage", "keys: [corectness]", "queues[0].keys: 'corectness' is not in the rubric. Did you mean 'correctness'?"),
        ("passing: [yes]", "passing: [yess]", "'yess', which is no category. Did you mean 'yes'?"),
        ("reviewers: 2", "reviewers: 0", "queues[0].reviewers: should be greater than or equal to 1"),
        (", pass_at: 4", "", "rubric.helpfulness: the ordinal scale needs pass_at"),
        ("pass_at: 4", "pass_at: 40", "pass_at must lie between 1 and 5"),
        ("{scale: binary}", "{scale: binary, max: 5}", "max does not apply to the binary scale"),
        ("project: café-agent\n", "", "project is missing"),
        ("2026-11-01", "01/11/2026", "start_date: '01/11/2026' is not a date. Write YYYY-MM-DD."),
        ("2026-11-01", "2026-13-01", "impossible date"),
        ("2026-11-01", "2999-01-01", "start_date: 2999-01-01 must lie between"),
        ("[Lead@Example.com]", "lead@example.com", "leads must be a list"),
        ("[Lead@Example.com]", "[Lead]", "'Lead' is not one email address"),
        ("  helpfulness", "  correctness", 'line 6: found duplicate key "correctness". Merge'),
        ("  correctness", "\tcorrectness", "Indent with spaces."),
        ("  correctness", "  exclude", "'exclude' is reserved"),
    ],
)  # fmt: skip
def test_a_mistake_gets_one_line_with_its_field_and_fix(load, right, wrong, message):
    with pytest.raises(UsageError) as refusal:
        load(POLICY.replace(right, wrong))
    assert message in str(refusal.value)
    assert "\n" not in str(refusal.value)


def test_another_encoding_is_refused_rather_than_misread(load):
    with pytest.raises(UsageError, match="Save it as UTF-8"):
        load(POLICY.encode("cp1252"))


def test_the_digest_follows_the_rules_and_not_where_they_run(load):
    digest = load(POLICY).digest
    assert load(POLICY + "data_dir: elsewhere\nwrite: true\n").digest == digest
    assert load(POLICY.replace("pass_at: 4", "pass_at: 3")).digest != digest


def test_a_policy_may_be_json_with_its_escapes_and_tabs(load):
    written = {"project": "café 🛟", "start_date": "2026-11-01"}
    assert load(json.dumps(written, indent="\t")).project == "café 🛟"
