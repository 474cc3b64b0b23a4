-- The table is stored oldest first, which tells apart the versions of a file without dates.
from app_versions where agent_version != 'unknown' order by first_seen desc, rowid desc limit 8
