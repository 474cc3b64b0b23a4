def test_every_scripted_case_gets_its_state_and_hold_reason(demo):
    states = {
        row[0]: row[1:]
        for row in demo.query("select run_id, state, hold_reason from review_states")
    }
    cases = demo.truths.cases

    assert {name: states.get(case.run_id) for name, case in cases.items()} == {
        name: (case.state, case.hold_reason) for name, case in cases.items()
    }


def test_the_bad_release_and_its_failure_mode_are_found(demo):
    worse = "select slice from quality_changes where key = 'correctness' and dimension = 'version'"
    assert demo.query(f"{worse} and verdict = 'worse'") == [(demo.truths.bad_version,)]
    rising = demo.query("select mode from failure_modes where trend = 'rising'")
    assert rising == [(demo.truths.bad_version_mode,)]


def test_the_list_of_judges_gives_their_present_state(demo):
    [(verdict, tnr)] = demo.query("select verdict, tnr from judges where judge_key = 'correctness'")
    assert (verdict, tnr < 0.4) == ("drifting", True)
    assert demo.query("select judge_key from judges where n_scores = 0") == []


def test_tool_calls_are_counted_where_only_messages_show_them(demo):
    [(fewest, most)] = demo.query(
        "select min(mean_tool_calls), max(mean_tool_calls) from app_versions where n_runs > 100"
    )
    assert 1.4 < fewest <= most < 2


def test_each_judge_is_measured_unless_nobody_reviews_its_question(demo):
    scoring = demo.query("select judge_key, verdict = 'unmeasured' from judges where n_scores > 0")
    assert dict(scoring) == {
        "correctness": False,
        "helpfulness": False,
        "tone": False,
        "on_topic": True,
    }
