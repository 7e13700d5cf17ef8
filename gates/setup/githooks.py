from gates.hooks.frameworks import Framework, framework_for
from gates.hooks.managers import framework_config, saved_config
from gates.repo.git import Repo


def framework(repo: Repo, _: object) -> Framework:
    return framework_for(repo, saved_config(repo, framework_config(repo)))
