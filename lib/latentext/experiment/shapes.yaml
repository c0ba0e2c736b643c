# The published sizes of the presets' backbones, as keys of their config.json, so that planning needs no network.
huggyllama/llama-7b:
  {model_type: llama, vocab_size: 32000, hidden_size: 4096, intermediate_size: 11008, num_hidden_layers: 32,
   num_attention_heads: 32, num_key_value_heads: 32, tie_word_embeddings: false}
TinyLlama/TinyLlama-1.1B-intermediate-step-1431k-3T:
  {model_type: llama, vocab_size: 32000, hidden_size: 2048, intermediate_size: 5632, num_hidden_layers: 22,
   num_attention_heads: 32, num_key_value_heads: 4, tie_word_embeddings: false}
HuggingFaceTB/SmolLM2-135M:
  {model_type: llama, vocab_size: 49152, hidden_size: 576, intermediate_size: 1536, num_hidden_layers: 30,
   num_attention_heads: 9, num_key_value_heads: 3, tie_word_embeddings: true}
HuggingFaceTB/SmolLM2-360M:
  {model_type: llama, vocab_size: 49152, hidden_size: 960, intermediate_size: 2560, num_hidden_layers: 32,
   num_attention_heads: 15, num_key_value_heads: 5, tie_word_embeddings: true}
sentence-transformers/sentence-t5-base:
  {model_type: t5, vocab_size: 32128, d_model: 768, d_kv: 64, d_ff: 3072, num_layers: 12, num_heads: 12}
google-bert/bert-base-cased:
  {model_type: bert, vocab_size: 28996, hidden_size: 768, intermediate_size: 3072, num_hidden_layers: 12,
   num_attention_heads: 12}
distilbert/distilbert-base-uncased:
  {model_type: distilbert, vocab_size: 30522, dim: 768, hidden_dim: 3072, n_layers: 6, n_heads: 12}
openai-community/gpt2: {model_type: gpt2, vocab_size: 50257, n_embd: 768, n_layer: 12, n_head: 12}
distilbert/distilgpt2: {model_type: gpt2, vocab_size: 50257, n_embd: 768, n_layer: 6, n_head: 12}
