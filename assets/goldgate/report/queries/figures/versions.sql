from app_versions where agent_version != 'unknown' order by first_seen desc limit 8
