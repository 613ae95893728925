-- For Neovim 0.11 or later with nvim-lspconfig, which supplies the file types
-- and the project root. Add to your init.lua.
vim.lsp.config("gopls", {
  cmd = { "gopls-rootfix" },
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
