from dataset_coverage order by gap desc nulls last, category limit 12
