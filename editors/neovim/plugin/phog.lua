-- An autocommand, because a user's own `on_attach` would replace one in lsp/phog.lua.
vim.api.nvim_create_autocmd("LspAttach", {
  group = vim.api.nvim_create_augroup("phog", {}),
  desc = "Set up the buffers that phog serves",
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == "phog" then
      require("phog").attach(event.buf)
    end
  end,
})
