from .measures import sampled as sampled
