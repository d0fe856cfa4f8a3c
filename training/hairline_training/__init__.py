"""Makes and scores Hairline's models. Needs the extra `train`."""
