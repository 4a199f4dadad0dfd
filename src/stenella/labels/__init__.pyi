from .dataset import Dataset as Dataset
from .loading import load_dataset as load_dataset
from .options import LEAVE_OUT as LEAVE_OUT
from .options import LabelOptions as LabelOptions
