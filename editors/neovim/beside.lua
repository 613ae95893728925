-- For Neovim 0.11 or later. Add to your init.lua, and leave gopls as it is.
vim.lsp.config("rootfix", {
  cmd = { "rootfix", "lsp" },
  filetypes = { "go" },
  root_markers = { "go.work", "go.mod" },
})
vim.lsp.enable("rootfix")
