--- Chooses `phog.completion.mode` by whether a TypeScript server shares the buffer.
local M = {}

---@param client vim.lsp.Client
---@return string?
function M.of(client)
  return vim.tbl_get(client.settings, "phog", "completion", "mode")
    or vim.tbl_get(client.config, "init_options", "completion", "mode")
end

--- TypeScript's server goes by many names. Linters and snippet servers have no signature help.
---@param buffer integer
---@return vim.lsp.Client?
function M.neighbour(buffer)
  return vim.iter(vim.lsp.get_clients({ bufnr = buffer })):find(function(client)
    local capabilities = client.server_capabilities
    return not client:is_stopped() and capabilities.completionProvider and capabilities.signatureHelpProvider
  end)
end

--- The clients whose mode the user has left to the plugin.
---@type table<vim.lsp.Client, boolean>
local is_automatic = setmetatable({}, { __mode = "k" })

---@param buffer integer
local function update(buffer)
  local wanted = M.neighbour(buffer) and "beside" or "alone"
  for _, client in ipairs(vim.lsp.get_clients({ bufnr = buffer, name = "phog" })) do
    is_automatic[client] = is_automatic[client] or M.of(client) == nil
    if is_automatic[client] and M.of(client) ~= wanted then
      client.settings = vim.tbl_deep_extend("force", client.settings, { phog = { completion = { mode = wanted } } })
      client:notify("workspace/didChangeConfiguration", { settings = client.settings })
    end
  end
end

---@param buffer integer
---@param group integer
function M.follow(buffer, group)
  update(buffer)
  vim.api.nvim_create_autocmd({ "LspAttach", "LspDetach", "BufEnter" }, {
    group = group,
    buffer = buffer,
    -- A client that is detaching is still listed until the event is over.
    callback = vim.schedule_wrap(function()
      update(buffer)
    end),
  })
end

return M
