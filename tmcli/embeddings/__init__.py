"""Sentence encoders, run by ONNX Runtime. Its libraries are the extra `tmcli[embeddings]`."""
