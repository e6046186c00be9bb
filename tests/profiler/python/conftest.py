from torch_fixtures import outside_the_checkout  # noqa: F401
