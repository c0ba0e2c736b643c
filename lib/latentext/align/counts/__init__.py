"""The count-based aligners: IBM 1 and 2, the diagonal model and the HMM."""
