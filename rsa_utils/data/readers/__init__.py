"""Readers for users' own files. None of them loads a pickle."""

from rsa_utils.data.readers.cells import read_text
from rsa_utils.data.readers.files import read_array, read_table, split_variable
from rsa_utils.data.readers.model_files import read_model
from rsa_utils.data.readers.rdm_files import read_rdms

__all__ = ["read_array", "read_model", "read_rdms", "read_table", "read_text", "split_variable"]
