from queue_status order by verdict not in ('falling_behind', 'stalled'), role = 'adjudication', queue
