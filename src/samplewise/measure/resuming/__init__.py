"""Keeps finished work on disk, so that the same call resumes."""
