"""Gather the tables' main scores for DVC."""

from latentext.report.headlines import write_headlines

main = write_headlines
