from attention order by position
