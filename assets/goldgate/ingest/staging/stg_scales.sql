/*
kind = "view"
about = "One row per feedback key for which the source holds a scale of its own."

[columns]
source = ["text", "Where it was read from."]
key = ["text", "The key."]
has_labels = ["boolean", "Whether its values are, or ever were, chosen from a list."]
scores = ["double[]", "The number of each category."]
labels = ["text[]", "Their labels, in the same order."]
*/
select
    'langsmith' as source,
    id as key,
    id in (select id from raw_feedback_configs where type = 'categorical') as has_labels,
    [category.value for category in from_json(categories, '[{"value": "double"}]')] as scores,
    [category.label for category in from_json(categories, '[{"label": "text"}]')] as labels
from latest(raw_feedback_configs)
