project: refund-agent
start_date: 2026-11-01
write: true
leads: [lead@example.com]
rubric:
  correctness: {scale: binary}
queues:
  - {name: Refund review, reviewers: 2}
dataset: {holdout_share: 0}
trajectories:
  tools:
    verify_order: {effect: read, succeeds_when: {verified: true}}
    issue_refund: {effect: write, risk: critical}
  invariants:
    - {name: verify_before_refund, call: issue_refund, after: verify_order, same_args: [order_id]}
    - {name: refund_is_real, call: issue_refund, claim: "have refunded"}
    - {name: amount_is_right, call: issue_refund, amount: amount}
    - {name: no_internal_ids, reply_never: 'txn_\w+'}
