"""Fails as it starts."""

import no_such_module

no_such_module.serve()
