select key, key as label, alpha as value, alpha_low as low, alpha_high as high, reading
from reviewer_agreement
order by key
