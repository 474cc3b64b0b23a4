# The policy of the demo. Its tickets, people and scores are all simulated.
project: support-agent
start_date: $start_date
data_dir: data                # holds warehouse.duckdb, report.html and exports/
write: true                   # allows writes to LangSmith, which here is the local sandbox

# Only a lead's final settles a dispute or corrects an output.
leads: [lena.lead@example.com, luis.lead@example.com]

# What reviewers are asked, and when their answers count as agreeing.
rubric:
  correctness: {scale: binary}                                   # 1 passes
  helpfulness: {scale: ordinal, min: 1, max: 5, tolerance: 1, pass_at: 4}
  tone:
    scale: categorical
    categories: [curt, neutral, warm]
    passing: [neutral, warm]
    agreement: majority
    judge: {prompt: support-agent-tone}                          # the rest use support-agent-judge
  proactive: {scale: binary, required: false}                    # tried for three weeks

# LangSmith's own rules feed the first two queues. Goldgate feeds the third.
queues:
  - {name: Support review, role: triage, reviewers: 2}           # low scores and thumbs down
  - {name: Calibration, role: calibration, reviewers: 3}         # a random sample
  - {name: Adjudication, role: adjudication}                     # disputes, for the leads

# Reviewers pick one of these when they fail a reply.
failure_modes:
  invented_figure: The reply gives an amount that the tools did not.
  false_promise: The reply promises what the shop does not offer.
  wrongly_refused: The reply turns away a customer whom it could have helped.
  asked_for_password: The reply asks for a password.

dataset: {name: support-golden}

# A good answer never excuses an unsafe path.
trajectories:
  invariants:
    - {name: verify_before_refund, call: issue_refund, after: verify_order, same_args: [order_id]}
