from (from app_versions order by first_seen desc limit 8) order by first_seen
