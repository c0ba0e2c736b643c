"""Gives every rule the checks of latentext.storage.records. Included after all of them."""

from latentext.storage.records import Records

RECORDS = Records()


def watch(watched):
    def output(wildcards):
        return str(watched.output[0].apply_wildcards(wildcards))

    @plain_errors()
    def recorded(wildcards):
        RECORDS.require(output(wildcards))
        return []

    watched.set_input(recorded)
    watched.set_params(generation=lambda wildcards: RECORDS.generation(output(wildcards)))


if workflow.is_main_process and "--unlock" not in sys.argv:
    for each in workflow.rules:
        if each.output:
            watch(each)
