def test_every_scripted_case_gets_its_state_and_hold_reason(demo):
    states = {
        row[0]: row[1:]
        for row in demo.query("select run_id, state, hold_reason from review_states")
    }
    cases = demo.truths.cases

    assert {name: states.get(case.run_id) for name, case in cases.items()} == {
        name: (case.state, case.hold_reason) for name, case in cases.items()
    }
