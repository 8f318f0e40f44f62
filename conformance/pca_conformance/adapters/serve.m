% The protocol, for Octave 7 or later: octave-cli --quiet serve.m FILE FUNCTION
%
% The function gets a matrix with observations in rows, then the keywords that its other arguments
% are named after; [] stands for one that the request leaves out. It returns a struct of quantities.
1;

% The first newline ends whatever the function left on the line.
function serve_send(fields)
  fields.protocol = 1;
  fprintf('\n%s\n', regexprep(jsonencode(fields), '"shape":"(\[[\d,]*\])"', '"shape":$1'));
  fflush(stdout);
end

function values = serve_read(folder, array)
  file = fopen(fullfile(folder, array.file), 'r', 'ieee-le');
  values = fread(file, Inf, ['*', array.dtype]);
  fclose(file);
  values = reshape(values, array.shape');  % loops/octave.yaml asks for column-major order.
end

function array = serve_write(folder, name, value)
  if ~isnumeric(value) || ~isreal(value)
    error('%s is not a real numeric array', name);
  end
  % Octave has no vectors, only matrices of one row or column.
  vectors = {'mean', 'variance', 'std', 'explained_variance', 'explained_variance_ratio', ...
             'singular_values'};
  shape = size(value);
  if strcmp(name, 'n_components') && isscalar(value)
    shape = [];
  elseif any(strcmp(name, vectors)) && isvector(value)
    shape = numel(value);
  end
  array = struct('file', [name, '.bin'], 'dtype', 'float64', 'order', 'F');
  % Octave 7 writes a million as 1000000.0, and cannot write so large an integer at all.
  array.shape = sprintf('[%s]', strjoin(arrayfun(@(n) sprintf('%d', n), shape, 'UniformOutput', false), ','));
  file = fopen(fullfile(folder, array.file), 'w', 'ieee-le');
  fwrite(file, full(double(value)), 'float64');
  fclose(file);
end

function fields = serve_answer(f, parameters, request)
  given = request.options;
  given.quantities = request.quantities;
  if isfield(request, 'new_rows')
    given.new_rows = serve_read(request.folder, request.new_rows);
  end
  inputs = cell(size(parameters));
  for i = 1:numel(parameters)
    if isfield(given, parameters{i}), inputs{i} = given.(parameters{i}); end
  end
  x = serve_read(request.folder, request.data);

  started = tic;
  try
    result = f(x, inputs{:});
  catch failure
    fields.refusal = failure.message;
    return
  end
  fields.seconds = toc(started);

  if ~isstruct(result) || ~isscalar(result)
    error('the function must return one struct, not a %s', class(result));
  elseif isfield(result, 'unsupported')
    fields.unsupported = result.unsupported;
    return
  end
  fields.values = struct();
  for name = reshape(intersect(fieldnames(result), request.quantities), 1, [])
    fields.values.(name{1}) = serve_write(request.folder, name{1}, result.(name{1}));
  end
  if isfield(result, 'conventions'), fields.conventions = cellstr(result.conventions); end
  if isfield(result, 'note'), fields.note = result.note; end
end

% Octave cannot list a function's arguments, so they are read from its first line.
function [f, parameters] = serve_load(file, name, keywords)
  code = regexprep(fileread(file), '(\.\.\.|[%#])[^\n]*\n', ' ');
  signature = regexp(code, ['\<function\>[^(]*?\<', name, '\s*\(([^)]*)\)'], 'tokens', 'once');
  if isempty(signature)
    error('it has no function %s(x, ...)', name);
  end
  parameters = regexp(signature{1}, '(?:^|,)\s*(\w+|~)', 'tokens');
  parameters = [{}, parameters{2:end}];
  parameters(strcmp(parameters, 'varargin')) = [];
  unknown = setdiff(parameters, [keywords, {'quantities'}]);
  if ~isempty(unknown)
    error('%s has the argument %s; after the data it may have %s, quantities', ...
          name, unknown{1}, strjoin(keywords, ', '));
  end
  [folder, stem] = fileparts(make_absolute_filename(file));
  addpath(folder);
  % Only a file's namesake is found on the path. The leading statement makes the file a script.
  if ~strcmp(stem, name), eval(['1; ', fileread(file)]); end
  f = str2func(name);
  nargin(f);  % Parses the file, so that a mistake in it shows now.
end

function serve_main(file, name)
  keywords = {'n_components', 'variance_fraction', 'ddof', 'scale', 'scale_ddof', 'whiten', ...
              'new_rows'};
  try
    [f, parameters] = serve_load(file, name, keywords);
  catch failure
    serve_send(struct('error', [file, ': ', failure.message]));
    return
  end
  hello = struct('name', name, 'version', version, 'language', 'octave');
  hello.keywords = intersect(keywords, parameters);
  hello.versions.Octave = version;
  for package = pkg('list')
    hello.versions.(package{1}.name) = package{1}.version;
  end
  serve_send(hello);
  while true
    try
      line = input('', 's');  % fgetl would wait for the pipe to fill.
    catch
      return
    end
    request = jsondecode(line);
    try
      fields = serve_answer(f, parameters, request);
    catch failure
      fields = struct('error', failure.message);
    end
    fields.id = int64(request.id);
    serve_send(fields);
  end
end

% Being stopped must not leave a workspace file in the user's folder.
crash_dumps_octave_core(false);
history_save(false);
serve_main(argv(){end - 1:end});
