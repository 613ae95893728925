-- For Neovim 0.11 or later, with no plug-in. Add to your init.lua.
vim.lsp.config("gopls", {
  cmd = { "gopls-rootfix" },
  filetypes = { "go", "gomod", "gowork" },
  root_markers = { "go.work", "go.mod" },
  settings = {
    gopls = {
      analyses = {
        rootwrite = true,
        rootread = true,
        rootslip = true,
        rootstrict = false,
      },
    },
  },
})
vim.lsp.enable("gopls")
