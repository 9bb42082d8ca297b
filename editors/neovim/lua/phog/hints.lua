--- Neovim draws a version's hints once, at the first server's answer, together with the others' outdated ones.
--- That misplaces them, or fails with "Invalid 'col'". This holds the answers until every server has given one.
local M = {}

local METHOD = "textDocument/inlayHint"

--- The answers held for each buffer that phog serves.
---@type table<integer, function[]?>
local held = {}

---@param buffer integer
---@return boolean
local function is_waiting(buffer)
  for _, client in ipairs(vim.lsp.get_clients({ bufnr = buffer })) do
    for _, request in pairs(client.requests) do
      if request.bufnr == buffer and request.method == METHOD and request.type == "pending" then
        return true
      end
    end
  end
  return false
end

---@param buffer integer
local function release(buffer)
  local answers = held[buffer]
  if answers and not is_waiting(buffer) then
    held[buffer] = {}
    for _, deliver in ipairs(answers) do
      deliver()
    end
  end
end

local show = vim.lsp.handlers[METHOD]
vim.lsp.handlers[METHOD] = function(failure, hints, context)
  local answers = held[context.bufnr]
  if not answers then
    return show(failure, hints, context)
  end
  table.insert(answers, function()
    if vim.lsp.get_client_by_id(context.client_id) then
      show(failure, hints, context)
    end
  end)
  release(context.bufnr)
end

---@param buffer integer
---@param group integer
function M.synchronise(buffer, group)
  held[buffer] = held[buffer] or {}
  -- A request that is cancelled, or whose server stops, never reaches the handler.
  vim.api.nvim_create_autocmd({ "LspRequest", "LspDetach" }, {
    group = group,
    buffer = buffer,
    callback = vim.schedule_wrap(function()
      release(buffer)
    end),
  })
  -- A server that starts later would have no hints drawn until the next edit. Enabling asks them all again.
  vim.api.nvim_create_autocmd("LspAttach", {
    group = group,
    buffer = buffer,
    callback = function()
      if vim.lsp.inlay_hint.is_enabled({ bufnr = buffer }) then
        vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
      end
    end,
  })
end

return M
