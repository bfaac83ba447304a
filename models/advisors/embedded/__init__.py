"""A small Llama-family model from the Hugging Face hub, run in this process on onnxruntime."""
